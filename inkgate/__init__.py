"""What authors touch."""
