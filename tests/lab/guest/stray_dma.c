/*
 * Makes QEMU's edu device write where the IOMMU forbids it: stray_dma GROUP PCI-ADDRESS.
 * The registers are those of QEMU's docs/specs/edu.txt.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/vfio.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, NEVER_MAPPED = 0xbad000, UNMAPPED = 0x200000, READ_ONLY = 0x300000 };
enum { DMA_SOURCE = 0x80, DMA_DESTINATION = 0x88, DMA_COUNT = 0x90, DMA_COMMAND = 0x98, DEVICE_BUFFER = 0x40000 };
enum { COMMAND_START = 1, COMMAND_TO_MEMORY = 2 };
enum { PCI_COMMAND = 4, PCI_MEMORY_AND_MASTER = 6 };

static int container;
static volatile uint64_t *registers;

static int must(int result, const char *what)
{
    if (result < 0)
        err(1, "%s", what);
    return result;
}

static void map_page(uint64_t address, uint32_t rights)
{
    void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    struct vfio_iommu_type1_dma_map map = {
        .argsz = sizeof(map), .flags = rights, .vaddr = (uintptr_t)page, .iova = address, .size = PAGE};

    must(ioctl(container, VFIO_IOMMU_MAP_DMA, &map), "map");
}

static void unmap_page(uint64_t address)
{
    struct vfio_iommu_type1_dma_unmap unmap = {.argsz = sizeof(unmap), .iova = address, .size = PAGE};

    must(ioctl(container, VFIO_IOMMU_UNMAP_DMA, &unmap), "unmap");
}

static void device_write(uint64_t address)
{
    registers[DMA_SOURCE / 8] = DEVICE_BUFFER;
    registers[DMA_DESTINATION / 8] = address;
    registers[DMA_COUNT / 8] = 4;
    registers[DMA_COMMAND / 8] = COMMAND_START | COMMAND_TO_MEMORY;
    while (registers[DMA_COMMAND / 8] & COMMAND_START)
        usleep(10000);
    sleep(2); /* the kernel prints only three faults in five seconds */
}

static void open_device(const char *group_number, const char *pci)
{
    char path[64];
    struct vfio_region_info config = {.argsz = sizeof(config), .index = VFIO_PCI_CONFIG_REGION_INDEX};
    struct vfio_region_info bar = {.argsz = sizeof(bar), .index = VFIO_PCI_BAR0_REGION_INDEX};
    uint16_t command = PCI_MEMORY_AND_MASTER;

    snprintf(path, sizeof(path), "/dev/vfio/%s", group_number);
    container = must(open("/dev/vfio/vfio", O_RDWR), "/dev/vfio/vfio");
    int group = must(open(path, O_RDWR), path);
    must(ioctl(group, VFIO_GROUP_SET_CONTAINER, &container), "set container");
    must(ioctl(container, VFIO_SET_IOMMU, VFIO_TYPE1v2_IOMMU), "set IOMMU");
    int device = must(ioctl(group, VFIO_GROUP_GET_DEVICE_FD, pci), pci);
    must(ioctl(device, VFIO_DEVICE_GET_REGION_INFO, &config), "configuration space");
    must(ioctl(device, VFIO_DEVICE_GET_REGION_INFO, &bar), "BAR 0");
    must((int)pwrite(device, &command, sizeof(command), (off_t)config.offset + PCI_COMMAND), "enable DMA");
    registers = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, device, (off_t)bar.offset);
    if (registers == MAP_FAILED)
        err(1, "map BAR 0");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: stray_dma GROUP PCI-ADDRESS");
    open_device(argv[1], argv[2]);

    map_page(UNMAPPED, VFIO_DMA_MAP_FLAG_READ | VFIO_DMA_MAP_FLAG_WRITE);
    map_page(READ_ONLY, VFIO_DMA_MAP_FLAG_READ);
    device_write(UNMAPPED);
    unmap_page(UNMAPPED);

    device_write(UNMAPPED);
    device_write(READ_ONLY);
    device_write(NEVER_MAPPED);
    return 0;
}
