"""One function for each lesson: it draws the controls and the picture, and returns the takeaway."""
