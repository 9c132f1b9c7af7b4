"""The stages of a reading: extraction, the style, and the audit."""
