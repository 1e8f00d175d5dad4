#include <inttypes.h>

#include "base/text.h"
#include "kdump/walkers/provider.h"
#include "model/state_names.h"

static const char *read_guid(struct walk *walk, struct object object, const char *path)
{
    AUTO_STRBUF struct strbuf bytes = {0};
    if (!object_bytes(object, path, &bytes))
        return NULL;
    struct cursor cursor = cursor_over(bytes.bytes, bytes.length, ORDER_BIG);
    uint64_t guid = cursor_uint(&cursor, 8);
    return arena_printf(walk->arena, "%04x:%04x:%04x:%04x", (uint16_t)(guid >> 48), (uint16_t)(guid >> 32),
                        (uint16_t)(guid >> 16), (uint16_t)guid);
}

static void read_pci_function(struct walk *walk, struct object parent, struct state_device *device)
{
    if (!text_equal(object_string(parent, "bus.name"), "pci"))
        return;
    struct object function = module_container(&walk->kernel->vmlinux, "pci_dev", "dev", parent.address);
    struct opt_int vendor = object_int(function, "vendor"), model = object_int(function, "device");
    device->pci = object_string(parent, "kobj.name");
    if (vendor.known && model.known)
        device->pci_id = arena_printf(walk->arena, "%04" PRIx64 ":%04" PRIx64, vendor.value, model.value);
}

static void read_attributes(struct walk *walk, struct object attributes, struct state_device *device)
{
    const struct provider *provider = provider_find(device->driver);
    struct opt_int firmware = object_int(attributes, "fw_ver");
    if (firmware.known && provider && provider->format_firmware)
        device->firmware = provider->format_firmware((uint64_t)firmware.value, walk->arena);
    else if (firmware.value) /* each driver packs it in its own way */
        device->firmware = arena_printf(walk->arena, "0x%" PRIx64, (uint64_t)firmware.value);
    device->sys_image_guid = read_guid(walk, attributes, "sys_image_guid");
    device->vendor_id = object_int(attributes, "vendor_id");
    device->vendor_part_id = object_int(attributes, "vendor_part_id");
    device->hardware_version = object_int(attributes, "hw_ver");
    device->max_qp = object_int(attributes, "max_qp");
    device->max_qp_wr = object_int(attributes, "max_qp_wr");
    device->max_sge = object_int(attributes, "max_send_sge|max_sge");
    device->max_cq = object_int(attributes, "max_cq");
    device->max_cqe = object_int(attributes, "max_cqe");
    device->max_mr = object_int(attributes, "max_mr");
    device->max_pd = object_int(attributes, "max_pd");
    device->max_qp_rd_atom = object_int(attributes, "max_qp_rd_atom");
}

static void read_device(struct walk *walk, struct module *ib_core, struct object ib_device)
{
    gaps_scope(walk->gaps, NULL, NULL);
    if (object_has(ib_device, "coredev") && !object_points_to(ib_device, "coredev.owner", ib_device))
        return;
    const char *name = text_or(object_string(ib_device, "name"), object_address_text(ib_device));
    walk_scope(walk, SECTION_DEVICES, name);
    walk_remember(&walk->devices, ib_device);
    struct state_device *device = state_add(walk->state, SECTION_DEVICES);
    struct opt_int node_type = object_int(ib_device, "node_type");
    device->name = name;
    device->address = object_address_text(ib_device);
    device->driver =
        walk_lower_case(walk, object_enumerator(ib_device, "ops.driver_id|driver_id", NULL, "RDMA_DRIVER_"));
    device->node_type = node_type.known ? node_type_name(node_type.value, walk->arena) : NULL;
    device->node_guid = read_guid(walk, ib_device, "node_guid");
    device->description = object_string(ib_device, "node_desc");
    read_attributes(walk, object_member(ib_device, "attrs"), device);
    read_pci_function(walk, object_follow(ib_device, "dev.parent"), device);
    walk_ports(walk, ib_device, device);
    walk_resources(walk, ib_core, ib_device, device);
}

void walk_devices(struct walk *walk)
{
    gaps_scope(walk->gaps, NULL, NULL);
    struct module *ib_core = kernel_use_module(walk->kernel, "ib_core");
    AUTO_OBJECTS struct objects devices =
        xarray_entries(module_root(ib_core, ROOT_RDMA_DEVICES), module_struct(ib_core, "ib_device"), "");
    for (size_t i = 0; i < devices.addresses.count; i++)
        read_device(walk, ib_core, objects_at(&devices, i));
}
