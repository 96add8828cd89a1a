/*
 * statreg for C++17. Each of the C library's objects gets an owner: a class that frees it in its
 * destructor. It is header only, and each call has the contract of the C call that it makes, on
 * threads and signals too.
 *
 * - An owner can be moved but not copied. close() frees its object early.
 * - Nothing throws, but for std::bad_alloc while strings and callbacks are copied. An owner that
 *   failed is false and harmless: error() has the -errno, and statreg_last_error() the reason. One
 *   that is empty or moved from is the same, with -EBADF. A call that returns int gives -errno.
 * - The global registry is meant unless another is the first argument. A registry must outlive all
 *   that is in it.
 * - native() gives the object for the C calls.
 * - Name a type by its alias, such as Counter, or as Counter::View. The classes behind those, and
 *   those that only convert an argument, such as Owned, CounterRef and Text, may be renamed.
 */
#ifndef STATREG_STATREG_HPP
#define STATREG_STATREG_HPP

#include <statreg/cpp/family.hpp>
#include <statreg/cpp/group.hpp>
#include <statreg/cpp/reader.hpp>
#include <statreg/cpp/reporter.hpp>
#include <statreg/cpp/scope.hpp>
#include <statreg/cpp/stat.hpp>
#include <statreg/cpp/watch.hpp>
#include <statreg/cpp/window.hpp>

/* The add-on may be packaged apart. Only a program that uses Server has to link it. */
#if __has_include(<statreg/http.h>)
#include <statreg/cpp/http.hpp>
#endif

#endif
