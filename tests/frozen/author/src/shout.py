# ruff: noqa
# fmt: off
def shout(text: str) -> str:
    return text + "!"
