/* Reading a snapshot: by key, in a range-for, or as text. */
#ifndef STATREG_CPP_SNAPSHOT_HPP
#define STATREG_CPP_SNAPSHOT_HPP

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <ostream>

#include <statreg/cpp/owner.hpp>

namespace statreg
{

/*
 * One stat of a snapshot. It points into the snapshot, and is good until that is filled again or
 * ends.
 */
struct Stat : statreg_stat {
    /* Gives `sum` in the stat's unit. */
    double total() const noexcept
    {
        return statreg_stat_sum(this);
    }
    double mean() const noexcept
    {
        return statreg_stat_mean(this);
    }
    double variance() const noexcept
    {
        return statreg_stat_variance(this);
    }
    double stddev() const noexcept
    {
        return statreg_stat_stddev(this);
    }
    double rate() const noexcept
    {
        return statreg_stat_rate(this);
    }
    double quantile(double q) const noexcept
    {
        return statreg_stat_quantile(this, q);
    }
    std::uint64_t bin(std::size_t index) const noexcept
    {
        return statreg_stat_bin(this, index);
    }
};

/* Walks a snapshot's stats in the order of their keys. */
class StatIterator
{
  public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Stat;
    using difference_type = std::ptrdiff_t;
    using pointer = const Stat *;
    using reference = const Stat &;

    StatIterator() = default;
    StatIterator(const statreg_snapshot *snapshot, std::size_t index) noexcept
        : snapshot_(snapshot), index_(index)
    {
        if (snapshot && index < statreg_snapshot_count(snapshot))
            (void)statreg_snapshot_at(snapshot, index, &stat_);
    }

    reference operator*() const noexcept
    {
        return stat_;
    }
    pointer operator->() const noexcept
    {
        return &stat_;
    }
    StatIterator &operator++() noexcept
    {
        return *this = {snapshot_, index_ + 1};
    }
    // NOLINTNEXTLINE(cert-dcl21-cpp): std::ranges wants a result that is not const
    StatIterator operator++(int) noexcept
    {
        return std::exchange(*this, {snapshot_, index_ + 1});
    }
    bool operator==(const StatIterator &other) const noexcept
    {
        return index_ == other.index_;
    }
    bool operator!=(const StatIterator &other) const noexcept
    {
        return index_ != other.index_;
    }

  private:
    const statreg_snapshot *snapshot_ = nullptr;
    std::size_t index_ = 0;
    Stat stat_{};
};

/* What Snapshot and SnapshotRef both offer. One that holds nothing is empty. */
template <typename Self> class SnapshotReading
{
  public:
    std::size_t size() const noexcept
    {
        return self() ? statreg_snapshot_count(self()) : 0;
    }
    bool empty() const noexcept
    {
        return size() == 0;
    }
    StatIterator begin() const noexcept
    {
        return {self(), 0};
    }
    StatIterator end() const noexcept
    {
        return {self(), size()};
    }

    statreg_snapshot_info info() const noexcept
    {
        return self() ? *statreg_snapshot_get_info(self()) : statreg_snapshot_info{};
    }

    /* A figure of the flat view, such as "wait/count". A real kind's is rounded: use find(). */
    std::optional<std::int64_t> get(const Text &flat_key) const noexcept
    {
        std::int64_t value = 0;
        if (empty() || statreg_snapshot_get(self(), flat_key.c_str(), &value) != 0)
            return std::nullopt;
        return value;
    }

    std::optional<Stat> find(const Text &key) const noexcept
    {
        Stat stat{};
        if (empty() || statreg_snapshot_find(self(), key.c_str(), &stat) != 0)
            return std::nullopt;
        return stat;
    }

    /* A failure sets the stream's failbit, as does a snapshot whose publish failed. */
    std::ostream &write(std::ostream &out, statreg_format format) const
    {
#if defined(STATREG_NO_LIBRARY_) && !defined(STATREG_FORWARDS_)
        (void)format;
        return out;
#else
        char *text = nullptr;
        std::size_t length = 0;
        std::FILE *stream = self() ? open_memstream(&text, &length) : nullptr;
        const bool written = stream && statreg_snapshot_write(self(), format, stream) == 0;
        const bool closed = stream && std::fclose(stream) == 0;
        const std::unique_ptr<char, void (*)(void *)> owned(text, std::free);
        if (written && closed)
            return out.write(text, static_cast<std::streamsize>(length));
        out.setstate(std::ios_base::failbit);
        return out;
#endif
    }

    friend std::ostream &operator<<(std::ostream &out, const SnapshotReading &snapshot)
    {
        return snapshot.write(out, STATREG_TABLE);
    }

  private:
    const statreg_snapshot *self() const noexcept
    {
        return static_cast<const Self *>(this)->native();
    }
};

class Snapshot;

/* Someone else's snapshot, such as the one that a sink is given. */
class SnapshotRef : public SnapshotReading<SnapshotRef>
{
  public:
    SnapshotRef(const statreg_snapshot *snapshot) noexcept : snapshot_(snapshot)
    {
    }
    inline SnapshotRef(const Snapshot &snapshot) noexcept;

    const statreg_snapshot *native() const noexcept
    {
        return snapshot_;
    }

  private:
    const statreg_snapshot *snapshot_;
};

/* Owns a snapshot. The calls that change it are those of combine.h. */
class Snapshot : public detail::Owner<statreg_snapshot>, public SnapshotReading<Snapshot>
{
  public:
    /* One with no stats. */
    Snapshot() noexcept
    {
        adopt(statreg_snapshot_new(),
              [](statreg_snapshot *snapshot) { statreg_snapshot_free(snapshot); });
    }

    /*
     * Fills a new snapshot with a C call. `fill` takes a statreg_snapshot *, and gives 0 or -errno.
     */
    template <typename Fill> static Snapshot from(const Fill &fill)
    {
        Snapshot snapshot;
        if (const int error = snapshot ? fill(snapshot.native()) : 0) {
            snapshot.close();
            snapshot.fails(error);
        }
        return snapshot;
    }

    static Snapshot copy(SnapshotRef other) noexcept
    {
        return from(
            [&](statreg_snapshot *out) { return statreg_snapshot_copy(out, other.native()); });
    }

    int merge(SnapshotRef other) noexcept
    {
        return statreg_snapshot_merge(native(), other.native());
    }
    int subtract(SnapshotRef earlier) noexcept
    {
        return statreg_snapshot_subtract(native(), earlier.native());
    }

    int filter(const Texts &patterns)
    {
        return statreg_snapshot_filter(native(), patterns.pointers().data(), patterns.size());
    }
};

inline SnapshotRef::SnapshotRef(const Snapshot &snapshot) noexcept : snapshot_(snapshot.native())
{
}

} // namespace statreg

#endif
