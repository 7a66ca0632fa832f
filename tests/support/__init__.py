"""What tests in several folders build their inputs with."""
