/* The linker's command line defines the board's flash_start, flash_size, ram_start and ram_size. */
storage_size = 16K;  /* The end of the flash, for enrolled keywords. */
least_stack = 3K;

MEMORY {
  FLASH (rx) : ORIGIN = flash_start, LENGTH = flash_size - storage_size
  RAM (rw) : ORIGIN = ram_start, LENGTH = ram_size
}
ENTRY(on_reset)

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text .text.* .rodata .rodata.*)
    . = ALIGN(4);
    constructors_start = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    constructors_end = .;
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  .data : ALIGN(4) {
    data_start = .;
    *(.data .data.*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  .bss : ALIGN(4) {
    bss_start = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } > RAM
}

data_in_flash = LOADADDR(.data);
storage_start = flash_start + flash_size - storage_size;
storage_end = flash_start + flash_size;
stack_top = ram_start + ram_size;
ASSERT(stack_top - bss_end >= least_stack, "too little RAM is left for the stack")
