# The field guide in docs/ is generated. tests/cli/test_guide.py fails when it is stale.
.PHONY: field-guide
field-guide: $(BUILD)/heptad
	$(BUILD)/heptad guide --markdown >docs/failure-field-guide.md
