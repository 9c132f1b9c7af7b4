"""The author's setting notes: splitting them, looking things up in them, and taking what they say into the story."""
