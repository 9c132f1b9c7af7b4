"""The story as a graph in Neo4j. Like the SQLite index, it follows from the files and can be made anew."""
