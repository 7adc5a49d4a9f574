"""Limits on files, each well above real use. Event JSON Lines and live captures stream, so their size is free."""

MAX_FILE_BYTES = 200_000_000  # after unpacking
MAX_DOCX_BYTES = 50_000_000  # of XML, which takes many times its size once parsed
