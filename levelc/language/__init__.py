"""From source text to a program: parsing, libraries, static checks and expressions."""
