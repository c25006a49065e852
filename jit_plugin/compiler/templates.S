/* Embeds the templates' bitcode, so that it cannot go missing or be of another build. */
	.section .rodata
	.balign 16
	.globl specjit_templates_start, specjit_templates_end
specjit_templates_start:
	.incbin TEMPLATES_BITCODE
specjit_templates_end:
	.section .note.GNU-stack, "", %progbits
