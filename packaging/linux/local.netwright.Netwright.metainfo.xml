<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.netwright.Netwright</id>
  <name>Netwright</name>
  <summary>Open, browse, edit and save neural network models</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0</project_license>
  <description>
    <p>
      Netwright draws ONNX and TFLite models as graphs, and edits their nodes, attributes, shapes and weights.
      Weights stay on disk, so large models open quickly, and saving changes only what you edited.
    </p>
  </description>
  <launchable type="desktop-id">netwright.desktop</launchable>
  <provides>
    <binary>netwright</binary>
    <mediatype>application/x-onnx</mediatype>
    <mediatype>application/x-tflite</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
