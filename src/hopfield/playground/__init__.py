"""The page behind `hopfield play`: parse, call, show.

The browser keeps the user's work and sends it with each question, so the server changes nothing.
"""
