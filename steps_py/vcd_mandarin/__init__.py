"""Vocal cord disorder classification from continuous Mandarin speech."""

__version__ = "0.2.0"
