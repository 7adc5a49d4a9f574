"""The science of rolecall: text, structure, phrases, topics, roles and names. It knows no files, servers or clocks."""
