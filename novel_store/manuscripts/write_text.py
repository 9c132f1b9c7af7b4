"""A book as plain text, and as Markdown."""

from novel_store.manuscripts.edition import Edition, subheading
from novel_store.manuscripts.headings import numbered


def write_txt(edition: Edition) -> bytes:
    """As serial platforms split an upload: nothing before the first heading, and a line to each paragraph."""
    parts = []
    for section in edition.sections:
        heading = (
            numbered(section.heading, "extra", 0, edition.language) if section.kind == "extra" else section.heading
        )
        if edition.language == "zh":
            body = "\n".join(f"\u3000\u3000{paragraph}" for paragraph in section.paragraphs)
        else:
            body = "\n\n".join(section.paragraphs)
        parts.append(f"{heading}\n\n{body}".rstrip("\n"))
    return ("\n\n\n".join(parts) + "\n").encode()


def write_markdown(edition: Edition) -> bytes:
    blocks, inner = [f"# {edition.title}"], "#" * (edition.chapter_level + 2)
    for section in edition.sections:
        blocks.append(f"{'#' * (edition.level_of(section) + 1)} {section.heading}")
        blocks += [f"{inner} {title}" if (title := subheading(block)) else block for block in section.blocks()]
    return ("\n\n".join(blocks) + "\n").encode()
