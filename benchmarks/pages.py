def pages_part(setting):
    "x"
