"""The level model. It imports no phase of the compiler."""
