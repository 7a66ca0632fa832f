"""Making more of a sample: quilts, and tiles whose edges match."""
