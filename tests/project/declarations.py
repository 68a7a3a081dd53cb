"""The public declarations of a C++ header, each on one line, without bodies and without the names of parameters."""

import re

PRIVATE_NAMESPACES = {"detail", "experimental", "gpu", "emulator"}
NOISE = re.compile(r"//.*|/\*.*?\*/|^\s*#(?:.*\\\n)*.*|\[\[.*?\]\]|\bTILEWORK_[A-Z_]+\b|\binline\b", re.MULTILINE)
LITERAL = re.compile(r"""R"\((?s:.*?)\)"|"(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)'""")
SCOPE = re.compile(r"(namespace|class|struct|enum class) ?(?:alignas\(.*\) )?([\w:]*)(?:<.*>)?(?: : .*)?")


def statements(text):
    """Pairs of some text, and what is in the braces that follow it or None. Braces in parentheses do not count."""
    start = parentheses = braces = opened = 0
    for at, letter in enumerate(text):
        parentheses += (letter == "(") - (letter == ")")
        if parentheses > 0 or letter not in "{};":
            continue
        braces += (letter == "{") - (letter == "}")
        if letter == "{" and braces == 1:
            opened = at
        elif letter != "{" and braces == 0:
            head = " ".join(text[start : at if letter == ";" else opened].split())
            yield head, None if letter == ";" else text[opened + 1 : at]
            start = at + 1


def without_template(head):
    """What follows a template's parameters and its requirement."""
    if not head.startswith("template <"):
        return head
    depth = 0
    for at, letter in enumerate(head):
        depth += (letter == "<") - (letter == ">")
        if letter == ">" and depth == 0:
            return re.sub(r"^requires.*?[>)] (?![&|=<])", "", head[at + 2 :])
    return head


def signature(head):
    head = re.sub(r"\)(.*?) : \w+[({<].*| : \w+_$", r")\1", head) if "(" in head else head.partition(" = ")[0]
    return re.sub(r"(?<=[\w>&*.])(?<!const) \w+(?= = |[,)])", "", head.replace("( ", "(")).strip()


def name_in(head):
    if head.startswith(("using ", "concept ")):
        return re.findall(r"\w+", head.partition(" =")[0])[-1]
    found = re.search(r"(\w+)(?:\(| =|\[|$)", re.sub(r"decltype\(\w+\)|<[^()]*>", "", head))
    return found[1] if found and "operator" not in head else ""


def declarations(text, scope=(), is_public=True):
    """Pairs of a qualified name, as a tuple, and its signature."""
    if not scope:
        text = NOISE.sub("", LITERAL.sub('""', text))
    for labelled, body in statements(text):
        for label in re.findall(r"\b(public|private|protected):", labelled):
            is_public = label == "public"
        head = without_template(re.sub(r"\b(public|private|protected): ?", "", labelled))
        if not is_public or not head or head.startswith(("static_assert", "friend", ",")):
            continue
        if opened := SCOPE.fullmatch(head):
            kind, names = opened[1], tuple(filter(None, opened[2].split("::")))
            if body is None or PRIVATE_NAMESPACES & set(names):
                continue
            if kind != "namespace":
                yield scope + names, kind
            if kind == "enum class":
                yield from (((*scope, *names, name), "enumerator") for name in re.findall(r"(?:^|,)\s*(\w+)", body))
            else:
                yield from declarations(body, scope + names, kind != "class")
        elif "(" not in head.partition(" = ")[0] and "," in re.sub(r"<.*>|\(.*\)", "", head):  # Several fields.
            first, *others = (part.partition(" = ")[0].strip() for part in re.split(r",(?![^<(]*[>)])", head))
            kind, _, name = first.rpartition(" ")
            yield from (((*scope, field), f"{kind} {field}") for field in (name, *others))
        elif name := name_in(head):
            yield (*scope, name), signature(head)
