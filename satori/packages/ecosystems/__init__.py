"""One module or folder for each ecosystem."""
