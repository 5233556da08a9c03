"""Checks, hints and solutions: `kinds` is the machinery, and each chapter has a file.

The chapter files hold the answers, so reading them is a spoiler.
"""
