// A graph's nodes and edges. It never holds a cycle.
#pragma once

#include <anylane/core/names.hpp>
#include <anylane/runtime/graph/recording.hpp>

namespace anylane::detail {

// A graph's runs take turns, also as part of another graph, since they share its nodes' scratch memory.
struct Turn {
    std::mutex mutex;
    std::atomic<pthread_t> holder{pthread_t{}};
    EventPointer last_end;
    Index last_stream = 0;  // its number
};

// A graph at one moment.
struct Outline {
    struct Node {
        std::string name;
        std::string title;
        SharedPtr<const Recording> recording;
        std::vector<std::size_t> after;
    };

    std::vector<Node> nodes;
    std::vector<std::size_t> order;  // each node after those that it follows, and else as they were added
    SharedPtr<Turn> turn;
};

inline namespace ANYLANE_UNIT {

template <class Unit>
class Structure {
public:
    Structure(std::string_view name, std::string_view device) : name_(name), device_(device) {}

    std::size_t size() const { return nodes_.size(); }
    Outline::Node& operator[](std::size_t node) { return nodes_[node]; }

    std::string title() const { return concat("graph \"", name_, "\" on ", device_); }
    std::string title(std::string_view node) const { return concat("node \"", node, "\" of ", title()); }

    void add(std::string_view name, SharedPtr<const Recording> recording) {
        nodes_.push_back({std::string(name), {}, std::move(recording), {}});
        has_followers_.push_back(0);
    }

    void check_no_cycle(const char* call, std::size_t from, std::size_t to) const {
        if (from != to && ((from < to && all_edges_go_forward_) || has_followers_[to] == 0)) return;
        // Searches back from `from`, and notes for each node found the one that follows it.
        std::vector<std::size_t> follower(nodes_.size(), nodes_.size());
        follower[from] = to;
        for (std::vector<std::size_t> open{from}; !open.empty() && follower[to] == nodes_.size();) {
            const std::size_t node = open.back();
            open.pop_back();
            for (const std::size_t earlier : nodes_[node].after) {
                if (follower[earlier] != nodes_.size()) continue;
                follower[earlier] = node;
                open.push_back(earlier);
            }
        }
        if (follower[to] == nodes_.size()) return;
        std::string cycle = concat("\"", nodes_[from].name, "\"");
        for (std::size_t node = from;;) {
            node = follower[node];
            cycle += concat(" -> \"", nodes_[node].name, "\"");
            if (node == from) fail(call, " in ", title(), ": this edge would close the cycle ", cycle);
        }
    }

    void connect(std::size_t from, std::size_t to) {
        for (const std::size_t known : nodes_[to].after)
            if (known == from) return;
        nodes_[to].after.push_back(from);
        has_followers_[from] = 1;
        all_edges_go_forward_ = all_edges_go_forward_ && from < to;
    }

    Outline outline(SharedPtr<Turn> turn) const {
        Outline outline{nodes_, {}, std::move(turn)};
        for (Outline::Node& node : outline.nodes) node.title = title(node.name);
        std::vector<std::size_t> visited(nodes_.size());  // how many of a node's edges, and at last the node itself
        std::vector<std::size_t> path;
        for (std::size_t root = 0; root < nodes_.size(); ++root) {
            for (path.push_back(root); !path.empty();) {
                const std::size_t node = path.back();
                const std::size_t edge = visited[node]++;
                if (edge == nodes_[node].after.size()) outline.order.push_back(node);
                if (edge < nodes_[node].after.size()) path.push_back(nodes_[node].after[edge]);
                else path.pop_back();
            }
        }
        return outline;
    }

    std::string dot() const {
        std::string text = "digraph " + quoted(name_, Syntax::dot) + " {\n";
        append_dot(text, nodes_, "n", "  ");
        return text + "}\n";
    }

private:
    // A graph inside a node is a cluster, which a dashed line ties to that node.
    static void append_dot(std::string& text, const std::vector<Outline::Node>& nodes, const std::string& prefix,
                           const std::string& indent) {
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            const Outline::Node& node = nodes[index];
            const std::string id = concat(prefix, index);
            const std::string label = "label=" + quoted(node.name, Syntax::dot);
            text += concat(indent, id, " [", label, "];\n");
            int clusters = 0;
            for (const Step& step : node.recording->steps) {
                if (!step.graph || step.graph->nodes.empty()) continue;
                const std::string inner = concat(id, "_", clusters++, "_");
                text += concat(indent, "subgraph cluster_", inner, " {\n", indent, "  ", label, ";\n");
                append_dot(text, step.graph->nodes, inner, indent + "  ");
                text += concat(indent, "}\n", indent, id, " -> ", inner, step.graph->order[0], " [style=dashed];\n");
            }
        }
        for (std::size_t index = 0; index < nodes.size(); ++index)
            for (const std::size_t earlier : nodes[index].after)
                text += concat(indent, prefix, earlier, " -> ", prefix, index, ";\n");
    }

    std::string name_;
    std::string device_;
    std::vector<Outline::Node> nodes_;
    std::vector<char> has_followers_;
    bool all_edges_go_forward_ = true;
};

}  // namespace unit
}  // namespace anylane::detail
