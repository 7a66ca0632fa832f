"""The semantic map: a level as named places, the ways between them, and what they hold."""
