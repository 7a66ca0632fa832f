"""Independent judges of levels and files. They share no code with levelc."""
