"""An author's outline: what it says of each chapter, range and volume, as far as the file shows it."""
