def script_shout(text: str) -> str:
    return text.upper() + "!"
