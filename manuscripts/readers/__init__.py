"""Reading a file or a folder, in each format, as lines for the splitter. `path` is the way in."""
