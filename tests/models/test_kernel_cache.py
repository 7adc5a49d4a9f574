from rolecall_models import kernel_cache


def test_an_edit_changes_the_checksum_of_just_the_modules_that_import_it(tmp_path, monkeypatch):
    def checksums(version, constant):
        package = tmp_path / version / "rolecall_models"
        package.mkdir(parents=True)
        sources = {
            "limits": f"WIDTH = {constant}",
            "direct": "from rolecall_models import (\n    limits,\n)",
            "indirect": "from rolecall_models.direct import limits",
            "apart": "import numpy",
        }
        for name, source in sources.items():
            (package / f"{name}.py").write_text(source)
        monkeypatch.setattr(kernel_cache, "_PACKAGE", package)
        return {name: kernel_cache.source_checksum(package / f"{name}.py") for name in sources}

    before, after = checksums("before", 1), checksums("after", 2)
    assert {name for name in before if before[name] != after[name]} == {"limits", "direct", "indirect"}
