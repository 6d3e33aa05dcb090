"""A WordNet of a dozen words, in the layout of the real dict folder."""

from mtcombine.text.synonyms import WordNet

FILES = {
    "index.noun": """  1 Lines of the licence start with spaces.
a n 1 0 1 0 00000400
automobile n 1 1 @ 1 0 00000100
car n 2 2 @ ~ 2 1 00000100 00000200
child n 1 0 1 0 00000300
kid n 1 0 1 0 00000300
wagon n 1 0 1 0 00000200
""",
    "index.verb": "buy v 1 0 1 0 00000100\npurchase v 1 0 1 0 00000100\n",
    "index.adj": "big a 1 0 1 0 00000100\nlarge a 1 0 1 0 00000100\n",
    "index.adv": "",
    "noun.exc": "children child\n",
    "verb.exc": "bought buy\n",
    "adj.exc": "",
    "adv.exc": "",
}


def write_wordnet(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in FILES.items():
        (folder / name).write_text(content)
    return folder


def tiny_wordnet():
    return WordNet(lambda name: FILES[name].encode())
