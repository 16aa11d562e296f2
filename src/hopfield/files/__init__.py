"""The formats that users keep their patterns and problems in."""
