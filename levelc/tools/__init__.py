"""What builds many levels to answer one question: range, repair and evolution."""
