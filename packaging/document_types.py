"""The kinds of file that Netwright opens, as macOS and Windows want them declared. Linux's are in linux/."""

from typing import NamedTuple

# A name under "local" claims nobody's domain.
APPLICATION_ID = "local.netwright.Netwright"


class DocumentType(NamedTuple):
    extension: str
    title: str
    mime_type: str

    @property
    def identifier(self) -> str:
        return f"local.netwright.{self.extension}"


DOCUMENT_TYPES = (
    DocumentType("onnx", "ONNX model", "application/x-onnx"),
    DocumentType("tflite", "TFLite model", "application/x-tflite"),
)


def info_plist() -> dict[str, object]:
    return {
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": kind.title,
                "CFBundleTypeRole": "Editor",
                "CFBundleTypeExtensions": [kind.extension],  # no LSItemContentTypes: other apps have their own names
                "LSHandlerRank": "Alternate",
            }
            for kind in DOCUMENT_TYPES
        ],
        "UTImportedTypeDeclarations": [
            {
                "UTTypeIdentifier": kind.identifier,
                "UTTypeDescription": kind.title,
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {
                    "public.filename-extension": [kind.extension],
                    "public.mime-type": [kind.mime_type],
                },
            }
            for kind in DOCUMENT_TYPES
        ],
    }


def registration_script(program: str) -> str:
    """A batch file that adds `program`, which lies beside it, to the current user's "Open with" menus."""
    lines = ["@echo off"]
    classes = r"HKCU\Software\Classes"
    for kind in DOCUMENT_TYPES:
        name = f"Netwright.{kind.extension}"
        lines += [
            rf'reg add "{classes}\{name}" /f /ve /d "{kind.title}"',
            rf'reg add "{classes}\{name}\shell\open\command" /f /ve /d "\"%~dp0{program}\" \"%%1\""',
            rf'reg add "{classes}\.{kind.extension}\OpenWithProgids" /f /v {name} /t REG_NONE',
        ]
    return "\n".join(lines) + "\n"
