/// @file
/// The few functions of kernel32.dll that the file formats call. <windows.h> would put thousands of
/// macros, such as `min` and `ERROR`, into the user's code. These declarations have names of their
/// own, so they do not clash with it either.
#pragma once

#include <cstddef>
#include <cstdint>

static_assert(sizeof(void*) == 8, "llas supports only 64-bit Windows");

namespace llas::detail::windows {

using Handle = void*;
using Dword = std::uint32_t;

/// OVERLAPPED, which here only says where in a file to read or write.
struct Position {
  std::uintptr_t internal[2]{};
  std::uint64_t offset = 0;
  Handle event = nullptr;
};

inline constexpr std::intptr_t invalid_handle_value = -1;
inline constexpr Dword generic_read = 0x80000000;
inline constexpr Dword generic_write = 0x40000000;
inline constexpr Dword delete_access = 0x10000;
inline constexpr Dword file_share_all = 7;  // reading, writing and deleting
inline constexpr Dword create_new = 1;
inline constexpr Dword open_existing = 3;
inline constexpr Dword file_type_disk = 1;
inline constexpr Dword file_begin = 0;
inline constexpr Dword file_current = 1;
inline constexpr Dword page_readonly = 2;
inline constexpr Dword file_map_copy = 1;
inline constexpr Dword file_map_read = 4;
inline constexpr Dword movefile_replace_existing = 1;
inline constexpr Dword movefile_write_through = 8;
inline constexpr int file_disposition_info = 4;
inline constexpr Dword cp_acp = 0;
inline constexpr Dword cp_utf8 = 65001;
inline constexpr Dword format_message_ignore_inserts = 0x200;
inline constexpr Dword format_message_from_system = 0x1000;
inline constexpr Dword error_file_not_found = 2;
inline constexpr Dword error_path_not_found = 3;
inline constexpr Dword error_handle_eof = 38;
inline constexpr Dword error_broken_pipe = 109;

Dword get_last_error() __asm__("GetLastError");
void set_last_error(Dword code) __asm__("SetLastError");
Dword get_current_process_id() __asm__("GetCurrentProcessId");
Dword format_message(Dword flags, const void* source, Dword code, Dword language, wchar_t* to,
                     Dword size, void* arguments) __asm__("FormatMessageW");
int multi_byte_to_wide_char(Dword code_page, Dword flags, const char* from, int from_size,
                            wchar_t* to, int to_size) __asm__("MultiByteToWideChar");
int wide_char_to_multi_byte(Dword code_page, Dword flags, const wchar_t* from, int from_size,
                            char* to, int to_size, const char* substitute,
                            int* substituted) __asm__("WideCharToMultiByte");

Handle create_file(const wchar_t* path, Dword access, Dword sharing, void* security,
                   Dword disposition, Dword flags, Handle model) __asm__("CreateFileW");
int close_handle(Handle handle) __asm__("CloseHandle");
Dword get_file_type(Handle file) __asm__("GetFileType");
int get_file_size(Handle file, std::size_t* size) __asm__("GetFileSizeEx");
int get_file_time(Handle file, std::int64_t* created, std::int64_t* accessed,
                  std::int64_t* written) __asm__("GetFileTime");
int read_file(Handle file, void* to, Dword size, Dword* count, Position* at) __asm__("ReadFile");
int write_file(Handle file, const void* from, Dword size, Dword* count,
               Position* at) __asm__("WriteFile");
int set_file_pointer(Handle file, std::int64_t distance, std::int64_t* reached,
                     Dword origin) __asm__("SetFilePointerEx");
int flush_file_buffers(Handle file) __asm__("FlushFileBuffers");
int set_file_information(Handle file, int kind, void* information,
                         Dword size) __asm__("SetFileInformationByHandle");
int move_file(const wchar_t* from, const wchar_t* to, Dword flags) __asm__("MoveFileExW");
int delete_file(const wchar_t* path) __asm__("DeleteFileW");

Handle create_file_mapping(Handle file, void* security, Dword protection, Dword size_high,
                           Dword size_low, const wchar_t* name) __asm__("CreateFileMappingW");
void* map_view_of_file(Handle mapping, Dword access, Dword offset_high, Dword offset_low,
                       std::size_t size) __asm__("MapViewOfFile");
int unmap_view_of_file(const void* view) __asm__("UnmapViewOfFile");
int virtual_unlock(void* pages, std::size_t size) __asm__("VirtualUnlock");

}  // namespace llas::detail::windows
