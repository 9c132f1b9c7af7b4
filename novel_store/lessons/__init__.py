"""Learning from the author: their corrections, and the history of each lesson."""
