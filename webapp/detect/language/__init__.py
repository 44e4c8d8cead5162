"""What the words of a statement say, and of two side by side. No model is used here."""
