"""The questions that the thesis leaves open (chapter 4 and the footnotes)."""
