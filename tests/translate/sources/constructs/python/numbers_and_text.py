import math
import re
from math import sqrt

PAIR = re.compile(r"(?P<key>[a-z]+)=(?P<value>\d+)?")


def floor_division(a: int, b: int):
    return a // b, a % b, divmod(a, 7)


def powers(a: int, b: int):
    return (a % 9) ** (b % 5), pow(a, b % 50, 11), -a, abs(b)


def bits(a: int, b: int):
    return a & b, a | b, a ^ b, ~a, a << (b % 9), a >> (b % 9), a.bit_length()


def chained_comparison(a: int, b: int, c: int):
    return a < b <= c != 4


def short_circuit(a: int, b: int):
    return a and 10 // a or b


def square_root(n: int):
    return int(sqrt(n)) + 1, math.isqrt(n)


def rounded_quotient(a: int, b: int):
    return int(a / b), math.ceil(a / b)


def bases(n: int):
    return bin(n), hex(n), f"{n:05d}", str(n)


def parsed(text: str):
    return int(text)


def parsed_in_base(text: str, base: int):
    return int(text, base)


def text_methods(text: str):
    return text.strip().lower().replace("a", "bb").split("b"), text.find("0"), text.startswith(("a", "1"))


def text_positions(text: str, start: int):
    return text.find("a", start), text.startswith("b", start), text.find("", start), text.rpartition("ab")


def translated(text: str):
    return text.translate(str.maketrans("ab0", "ba1"))


def text_slices(text: str, i: int):
    return text[i:], text[:i], text[::-1], text[1:-1:2]


def formats(name: str, n: int):
    return "%s:%d" % (name, n) + "{}-{}".format(n, name) + f"{name}{n}"


def characters(text: str):
    return "".join(chr(ord(c) % 26 + 97) for c in text if c.isalpha())


def byte_strings(data: bytes):
    return data.lstrip(b"\0").hex(), int.from_bytes(data, "big"), data[::-1] + b"!"


def byte_arrays(values: list[int]):
    made = bytearray(2)
    made.extend(values)
    made[0] = len(values)
    return bytes(made)


def encoded(text: str):
    return text.encode().decode()


def regex_match(text: str):
    """
    >>> regex_match("ab=12"), regex_match("b=")
    """
    found = PAIR.match(text)
    return (found.group("key"), found["value"]) if found else None


def regex_groups(text: str):
    """
    >>> regex_groups("ab=12")
    """
    key, value = PAIR.search(text).groups()
    return key + (value or "")


def regex_findall(text: str):
    return re.findall(r"\d+|[ab]{2}", text), re.split(r"\s+", text)


def regex_sub(text: str):
    return re.sub(r"(a+?)(?=b)|\b1", r"<\1>", text)


def regex_sub_by_function(text: str):
    return re.sub(r"(?:^| )(.)", lambda found: found.group(1).upper(), text)


def regex_ignoring_case(text: str):
    """
    >>> regex_ignoring_case("AbK"), regex_ignoring_case("\u212a")
    """
    return bool(re.fullmatch(r"[a-k]*+[^s]?", text, re.IGNORECASE))


def halved(n: int):  # refused: gives a float
    return n / 2


def starts_with_vowels(text: str):
    if not re.match(r"[aeiou0-9]+[^abc\"]?", text):
        return 0
    return len(text)


def repeated_word(text: str):  # refused: refers back
    return bool(re.match(r"(a+)\1", text))
