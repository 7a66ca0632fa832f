"""What a level is: its tiles, entities, regions, selections, geometry and report."""
