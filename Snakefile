"""Compare reconstruction methods on mock data. docs/studies.md describes the config."""


include: "workflow/rules/common.smk"
include: "workflow/rules/pdf.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/own_data.smk"
include: "workflow/rules/figures.smk"


for rules_file in EXTRA_RULES:

    include: rules_file


write_specs()


rule all:
    default_target: True
    input:
        TARGETS,
