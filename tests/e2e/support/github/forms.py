"""The body of an issue that a form makes."""
import re

from support.github.wire import Refused

NO_RESPONSE = "_No response_"
FORM_KEYS = {"name", "description", "body", "title", "labels", "assignees", "projects", "type"}
ATTRIBUTES = {
    "markdown": {"value"},
    "input": {"label", "description", "placeholder", "value"},
    "textarea": {"label", "description", "placeholder", "value", "render"},
    "dropdown": {"label", "description", "multiple", "options", "default"},
    "checkboxes": {"label", "description", "options"},
}


def require(is_met, complaint):
    if not is_met:
        raise Refused(422, complaint)


def is_text(value):
    return isinstance(value, str) and bool(value.strip())


def fields_of(form):
    """The elements that take an answer, if GitHub would offer the form."""
    require(form.keys() <= FORM_KEYS, "The form has a key that is not permitted")
    require(is_text(form.get("name")) and len(form["name"]) > 3, "The form's name is too short")
    require(is_text(form.get("description")), "The form has no description")
    require(is_text(form.get("title", "absent")), "The form's title is empty")
    for element in form.get("body", []):
        kind, attributes = element.get("type"), element.get("attributes", {})
        require(kind in ATTRIBUTES, f"{kind} is not a type of element")
        require(element.keys() <= {"type", "id", "attributes", "validations"}
                and attributes.keys() <= ATTRIBUTES[kind], f"A key is not permitted in a {kind}")
        require(is_text(attributes.get("value" if kind == "markdown" else "label")),
                f"A {kind} has no text")
        require(re.fullmatch(r"[\w-]+", element.get("id", "absent"), re.ASCII), "An id is invalid")
    fields = [element for element in form.get("body", []) if element["type"] != "markdown"]
    require(fields, "The form has no field")
    for names in ([field["id"] for field in fields if "id" in field],
                  [field["attributes"]["label"] for field in fields]):
        require(len(set(names)) == len(names), "Ids and labels must be unique")
    return fields


def ticks(attributes, value):
    options, ticked = attributes["options"], value or []
    require(set(ticked) <= {option["label"] for option in options}, "There is no such box")
    for option in options:
        require(option["label"] in ticked or not option.get("required"),
                f"{option['label']} is required")
    return "\n".join(f"- [{'x' if option['label'] in ticked else ' '}] {option['label']}"
                     for option in options)


def choices(attributes, value):
    options = attributes["options"]
    if value is None:
        value = options[attributes["default"]] if "default" in attributes else []
    chosen = [value] if isinstance(value, str) else value
    require(set(chosen) <= set(options), "There is no such option")
    require(len(chosen) < 2 or attributes.get("multiple"), "Only one option may be chosen")
    return ", ".join(chosen)


def answer(field, value):
    kind, attributes = field["type"], field["attributes"]
    if kind == "checkboxes":
        text, is_answered = ticks(attributes, value), value
    else:
        if kind == "dropdown":
            text = choices(attributes, value)
        else:
            text = attributes.get("value", "") if value is None else value
            text = re.sub(r"\r\n?|\n", " " if kind == "input" else "\n", text)
        is_answered = text.strip()
    require(is_answered or not field.get("validations", {}).get("required"),
            f"{attributes['label']} is required")
    if attributes.get("render"):
        return f"```{attributes['render']}\n{text.strip()}\n```"
    return text if text.strip() else NO_RESPONSE


def body_of(form, values):
    fields = fields_of(form)
    require(values.keys() <= {field.get("id") for field in fields}, "There is no such field")
    return "\n\n".join(
        f"### {field['attributes']['label']}\n\n{answer(field, values.get(field.get('id')))}"
        for field in fields)


def labels_of(form):
    labels = form.get("labels", [])
    return [label.strip() for label in labels.split(",")] if isinstance(labels, str) else labels
