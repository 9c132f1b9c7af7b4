"""Taking over a project that CanonLoom made, in place and by adding files."""
