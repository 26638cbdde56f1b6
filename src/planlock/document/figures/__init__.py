"""Generic figures, drawn with matplotlib in black and greys so that they are legible in greyscale."""
