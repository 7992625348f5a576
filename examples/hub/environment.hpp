/// @file
/// The environment variables of Python's huggingface_hub, with the meaning that they have there.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>

/// A variable that is empty counts as unset.
namespace hub::environment {

/// The hub's address, with no final slash.
std::string endpoint();

std::filesystem::path cache_folder();

/// The access token, or nothing if there is none or the user withholds it.
std::string token();

bool is_offline();
bool allows_symlinks();
bool allows_progress_bars();

/// How long the server may keep silent when it is asked about a file, and when it sends one.
std::chrono::seconds metadata_timeout();
std::chrono::seconds download_timeout();

/// Certificate authorities to trust in place of the system's, or nothing.
std::string certificate_file();
std::string certificate_folder();

/// The proxy for addresses that start with "http:", or nothing.
std::string plain_http_proxy();

}  // namespace hub::environment
