"""Three chapters through the real gates, with replies replayed from a recorded run."""
