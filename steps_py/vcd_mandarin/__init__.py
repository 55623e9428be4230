"""Vocal cord disorder classification from continuous Mandarin speech."""
