"""What comes out: file formats, pictures, the browser's player and Minecraft saves."""
