"""Pictures of levels."""
