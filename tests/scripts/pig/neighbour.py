def dashed(words):
    return '-'.join(words)
