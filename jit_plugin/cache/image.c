/*
 * Loading a kernel from bytes that have already been read and checked.
 *
 * dlopen would map the cache's file, and whoever then changed that file would change running code.
 * It also takes time in proportion to the number of objects that are loaded.  A kernel needs little
 * of it: it names no library and has no thread-local data, so its segments are copied to memory,
 * and its few relocations are applied there.
 *
 * The code goes into a file in memory, which is mapped and closed.  So no page is ever writable and
 * later executable, which a hardened service may not allow, and perf sees a name for the mapping.
 */
#include "image.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include "utils/memutils.h"

#if defined(__x86_64__)
#define RELOCATION_RELATIVE R_X86_64_RELATIVE
#define RELOCATION_ABSOLUTE R_X86_64_64
#define RELOCATION_DATA R_X86_64_GLOB_DAT
#define RELOCATION_CALL R_X86_64_JUMP_SLOT
#elif defined(__aarch64__)
#define RELOCATION_RELATIVE R_AARCH64_RELATIVE
#define RELOCATION_ABSOLUTE R_AARCH64_ABS64
#define RELOCATION_DATA R_AARCH64_GLOB_DAT
#define RELOCATION_CALL R_AARCH64_JUMP_SLOT
#else
#error "specjit loads kernels only on x86-64 and AArch64"
#endif

#define FOREACH_SEGMENT(segment, image) \
	for (const Elf64_Phdr *(segment) = segments_of(image); \
		 (segment) < segments_of(image) + header_of(image)->e_phnum; (segment)++)

#define FOREACH_SECTION(section, image) \
	for (Elf64_Shdr * (section) = sections_of(image); \
		 (section) < sections_of(image) + header_of(image)->e_shnum; (section)++)

static Elf64_Ehdr *
header_of(Image *image)
{
	return (Elf64_Ehdr *) image->object;
}

static Elf64_Phdr *
segments_of(Image *image)
{
	return (Elf64_Phdr *) (image->object + header_of(image)->e_phoff);
}

static Elf64_Shdr *
sections_of(Image *image)
{
	return (Elf64_Shdr *) (image->object + header_of(image)->e_shoff);
}

static Elf64_Sym *
symbols_of(Image *image, const Elf64_Shdr *table)
{
	return (Elf64_Sym *) (image->object + table->sh_offset);
}

static const char *
symbol_name(Image *image, const Elf64_Shdr *table, const Elf64_Sym *symbol)
{
	return image->object + sections_of(image)[table->sh_link].sh_offset + symbol->st_name;
}

static size_t
page_start(size_t address)
{
	return TYPEALIGN_DOWN(getpagesize(), address);
}

static size_t
page_end(size_t address)
{
	return TYPEALIGN(getpagesize(), address);
}

/*
 * The entry's checksum vouches for the compiler's output, so this asks only whether that was a
 * shared object, and all of one.  The linker puts the table of sections last.
 */
static bool
is_whole_object(const Elf64_Ehdr *header, size_t size)
{
	return size >= sizeof(*header) && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
		   header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_type == ET_DYN &&
		   header->e_shoff <= size &&
		   header->e_shnum * sizeof(Elf64_Shdr) <= size - header->e_shoff;
}

/* This and the steps that follow return a problem, or NULL. */
static const char *
reserve_memory(Image *image)
{
	char *base;

	FOREACH_SEGMENT(segment, image)
	{
		size_t end = page_end(segment->p_vaddr + segment->p_memsz);

		if (segment->p_type != PT_LOAD)
			continue;
		image->span = Max(image->span, end);
		image->bytes += end - page_start(segment->p_vaddr);
	}
	base = mmap(NULL, image->span, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (base == MAP_FAILED)
		return psprintf("could not map memory: %m");
	image->base = base;
	return NULL;
}

static const char *
map_code(Image *image, const Elf64_Phdr *segment, const char *label)
{
	size_t start = page_start(segment->p_vaddr);
	size_t margin = segment->p_vaddr - start;
	int file = memfd_create(label, MFD_CLOEXEC);
	int problem = 0;

	if (file < 0)
		return psprintf("could not create a file in memory: %m");
	errno = ENOMEM; /* what a short write means */
	if (pwrite(file, image->object + segment->p_offset, segment->p_filesz, (off_t) margin) !=
			segment->p_filesz ||
		mmap(image->base + start, margin + segment->p_filesz, PROT_READ | PROT_EXEC,
			 MAP_PRIVATE | MAP_FIXED, file, 0) == MAP_FAILED)
		problem = errno;
	close(file);
	return problem != 0 ? psprintf("could not map its code: %s", strerror(problem)) : NULL;
}

static const char *
copy_segments(Image *image, const char *label)
{
	const char *problem = reserve_memory(image);

	FOREACH_SEGMENT(segment, image)
	{
		if (problem != NULL || segment->p_type != PT_LOAD)
			continue;
		if (segment->p_flags & PF_X)
			problem = map_code(image, segment, label);
		else
			memcpy(image->base + segment->p_vaddr, image->object + segment->p_offset,
				   segment->p_filesz);
	}
	return problem;
}

static const char *
relocate_one(Image *image, const Elf64_Shdr *table, const Elf64_Rela *relocation)
{
	const Elf64_Sym *symbol = &symbols_of(image, table)[ELF64_R_SYM(relocation->r_info)];
	uint32 type = ELF64_R_TYPE(relocation->r_info);
	uintptr_t address = (uintptr_t) image->base + symbol->st_value;

	if (type != RELOCATION_RELATIVE && type != RELOCATION_ABSOLUTE && type != RELOCATION_DATA &&
		type != RELOCATION_CALL)
		return psprintf("it has a relocation of type %u", type);
	if (type != RELOCATION_RELATIVE && symbol->st_shndx == SHN_UNDEF)
	{
		address = (uintptr_t) dlsym(RTLD_DEFAULT, symbol_name(image, table, symbol));
		if (address == 0 && ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
			return psprintf("undefined symbol: %s", symbol_name(image, table, symbol));
	}
	address += relocation->r_addend;
	memcpy(image->base + relocation->r_offset, &address, sizeof(address));
	return NULL;
}

static const char *
relocate(Image *image)
{
	const char *problem = NULL;

	FOREACH_SECTION(section, image)
	{
		const Elf64_Rela *relocations = (Elf64_Rela *) (image->object + section->sh_offset);
		size_t count = section->sh_type == SHT_RELA ? section->sh_size / sizeof(Elf64_Rela) : 0;

		for (size_t i = 0; i < count && problem == NULL; i++)
			problem = relocate_one(image, &sections_of(image)[section->sh_link], &relocations[i]);
	}
	return problem;
}

/* The addresses that have been filled in are never to change. */
static const char *
protect(Image *image)
{
	FOREACH_SEGMENT(segment, image)
	{
		size_t start = page_start(segment->p_vaddr);
		size_t end = page_start(segment->p_vaddr + segment->p_memsz);

		/* With large pages there may be no whole one. */
		if (segment->p_type == PT_GNU_RELRO && end > start &&
			mprotect(image->base + start, end - start, PROT_READ) != 0)
			return psprintf("could not make memory read-only: %m");
	}
	return NULL;
}

static const Elf64_Sym *
find_symbol(Image *image, const char *name)
{
	FOREACH_SECTION(table, image)
	{
		size_t count = table->sh_type == SHT_DYNSYM ? table->sh_size / sizeof(Elf64_Sym) : 0;

		for (size_t i = 0; i < count; i++)
		{
			const Elf64_Sym *symbol = &symbols_of(image, table)[i];

			if (symbol->st_shndx != SHN_UNDEF &&
				strcmp(symbol_name(image, table, symbol), name) == 0)
				return symbol;
		}
	}
	return NULL;
}

/* A debugger takes the addresses in the object that it is shown to be the real ones. */
static void
rebase_object(Image *image)
{
	FOREACH_SECTION(section, image)
	{
		bool has_symbols = section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM;

		if (section->sh_flags & SHF_ALLOC)
			section->sh_addr += (uintptr_t) image->base;
		for (size_t i = 0; has_symbols && i < section->sh_size / sizeof(Elf64_Sym); i++)
		{
			Elf64_Sym *symbol = &symbols_of(image, section)[i];

			if (symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE)
				symbol->st_value += (uintptr_t) image->base;
		}
	}
}

/* Only a sanitizer gives a kernel constructors and destructors.  The object has been rebased. */
static void
call_each(Image *image, uint32 section_type)
{
	typedef void (*Routine)(void);

	FOREACH_SECTION(section, image)
	{
		size_t count = section->sh_type == section_type ? section->sh_size / sizeof(Routine) : 0;

		for (size_t i = 0; i < count; i++)
			((const Routine *) section->sh_addr)[i]();
	}
}

static const char *
link_image(Image *image, size_t size, const char *symbol, const char *name)
{
	const Elf64_Sym *entry = find_symbol(image, symbol);
	const char *problem;

	if (entry == NULL)
		return "the object has no kernel in it";
	problem = copy_segments(image, psprintf("%s.%s", symbol, name));
	if (problem == NULL)
		problem = relocate(image);
	if (problem == NULL)
		problem = protect(image);
	if (problem != NULL)
		return problem;
	image->function = (KernelFunction) (image->base + entry->st_value);
	rebase_object(image);
	call_each(image, SHT_INIT_ARRAY);
	debugger_announce(&image->debugger, image->object, size);
	return NULL;
}

static void
release(Image *image)
{
	if (image->base != NULL)
		munmap(image->base, image->span);
	pfree(image);
}

Image *
image_load(MemoryContext memory, const char *object, size_t size, const char *symbol,
		   const char *name, char **cause)
{
	const char *problem;
	Image *image = NULL;

	if (!is_whole_object((const Elf64_Ehdr *) object, size))
		problem = "it is not a shared object";
	else if ((image = MemoryContextAllocExtended(memory, sizeof(Image) + size,
												 MCXT_ALLOC_NO_OOM)) == NULL)
		problem = "out of memory";
	else
	{
		*image = (Image) {.bytes = GetMemoryChunkSpace(image)};
		memcpy(image->object, object, size);
		problem = link_image(image, size, symbol, name);
	}
	if (problem == NULL)
		return image;
	if (image != NULL)
		release(image);
	/* Without the kernel's name, the cause is the same for every kernel and is logged once. */
	*cause = psprintf("could not load a kernel: %s", problem);
	return NULL;
}

void
image_unload(Image *image)
{
	debugger_retract(&image->debugger);
	call_each(image, SHT_FINI_ARRAY);
	release(image);
}
