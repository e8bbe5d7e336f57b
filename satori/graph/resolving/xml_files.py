"""Parses build files that are written in XML."""

from xml.etree.ElementTree import Element, ParseError, fromstring


def parse_xml(text: bytes) -> Element:
    """Return the root, with no name space in any tag. Raise ValueError if the text is not XML.

    The index holds UTF-8, whatever encoding the file declares.
    """
    try:
        root = fromstring(text.decode("utf-8-sig", "replace").lstrip())
    except ParseError as error:
        raise ValueError(str(error)) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
