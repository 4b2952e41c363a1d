#include <gpulab/problem.h>

#include <memory>

namespace {

constexpr int imageSide = 16;
constexpr int pixels = imageSide * imageSide;
constexpr int channels1 = 8;
constexpr int channels2 = 16;
constexpr int features = pixels / 16 * channels2;
constexpr int classes = 10;

/// A layer's values, each with the error that honest arithmetic may have gathered so far.
using Activations = std::vector<gpulab::Expected>;

/// A bias plus a weighted sum of values that have errors of their own.
class Neuron {
public:
    explicit Neuron(float bias) { sum_.add(bias); }

    void add(double weight, const gpulab::Expected& input) {
        sum_.add(weight * input.value);
        inherited_ += std::abs(weight) * input.tolerance;
    }

    gpulab::Expected result() const {
        gpulab::Expected result = sum_;
        result.tolerance += inherited_;
        return result;
    }

private:
    gpulab::Sum<> sum_;
    double inherited_ = 0;
};

struct Layer {
    std::span<float> weights;
    std::span<float> biases;
};

/// Convolution, ReLU and pooling of a map of side x side points, whose channels vary fastest.
Activations convolveAndPool(const Activations& in, int side, const Layer& layer) {
    const int inputs = static_cast<int>(in.size()) / (side * side);
    const auto outputs = static_cast<int>(layer.biases.size());
    const auto convolved = [&](int y, int x, int output) {
        Neuron neuron(layer.biases[output]);
        for (int tap = 0; tap < 9; ++tap) {
            const int row = y + tap / 3 - 1;
            const int col = x + tap % 3 - 1;
            if (row < 0 || row >= side || col < 0 || col >= side) {
                continue;
            }
            for (int input = 0; input < inputs; ++input) {
                neuron.add(layer.weights[(tap * inputs + input) * outputs + output],
                           in[(row * side + col) * inputs + input]);
            }
        }
        return neuron.result();
    };

    // Starting from zero is the ReLU. A maximum is off by no more than the worst of its operands.
    Activations out(side * side / 4 * layer.biases.size());
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            for (int output = 0; output < outputs; ++output) {
                const gpulab::Expected point = convolved(y, x, output);
                gpulab::Expected& pooled = out[(y / 2 * (side / 2) + x / 2) * outputs + output];
                pooled.value = std::max(pooled.value, point.value);
                pooled.tolerance = std::max(pooled.tolerance, point.tolerance);
            }
        }
    }
    return out;
}

Activations dense(const Activations& in, const Layer& layer) {
    Activations out;
    for (std::size_t output = 0; output < layer.biases.size(); ++output) {
        Neuron neuron(layer.biases[output]);
        for (std::size_t input = 0; input < in.size(); ++input) {
            neuron.add(layer.weights[output * in.size() + input], in[input]);
        }
        out.push_back(neuron.result());
    }
    return out;
}

struct Network {
    Layer first;
    Layer second;
    Layer third;

    Activations scoresOf(std::span<const float> image) const {
        Activations in;
        for (const float pixel : image) {
            in.push_back({.value = pixel});
        }
        const Activations map1 = convolveAndPool(in, imageSide, first);
        return dense(convolveAndPool(map1, imageSide / 2, second), third);
    }
};

Network drawNetwork(gpulab::Job& job) {
    const Network network{{job.input<float>("filters1", {3, 3, 1, channels1}),
                           job.input<float>("biases1", {channels1})},
                          {job.input<float>("filters2", {3, 3, channels1, channels2}),
                           job.input<float>("biases2", {channels2})},
                          {job.input<float>("weights3", {classes, features}),
                           job.input<float>("biases3", {classes})}};
    // With whole weights from 1 to 3, the scores' terms stay well within the integers that a float
    // holds. Then the scores must be exact, and a single dropped term shows.
    if (job.exact()) {
        for (float& weight : network.third.weights) {
            weight = std::copysign(std::ceil(std::abs(weight) / 3), weight);
        }
    }
    // Only the scores are compared. Filters of zeros take the layers before them out of the two
    // smallest cases, so the first case that fails points to the layer that is wrong.
    const std::size_t batch = job.size("batch");
    if (batch <= 2) {
        std::ranges::fill((batch == 1 ? network.second : network.first).weights, 0.0F);
    }
    return network;
}

void describe(gpulab::Job& job) {
    const std::size_t batch = job.size("batch");
    const auto images = job.input<float>("images", {batch, imageSide, imageSide});
    const Network network = drawNetwork(job);

    const auto last = std::make_shared<std::pair<std::size_t, Activations>>(batch, Activations{});
    job.output<float>("scores", {batch, classes}, [=](std::size_t i) {
        const std::size_t image = i / classes;
        if (last->first != image) {
            *last = {image, network.scoresOf(images.subspan(image * pixels, pixels))};
        }
        return last->second[i % classes];
    });

    // The multiply-adds, with those of the border's zeros. ReLU and pooling are not counted.
    const double weights1 = 9 * channels1;
    const double weights2 = 9 * channels1 * channels2;
    const double weights3 = classes * features;
    const double products = pixels * weights1 + pixels / 4.0 * weights2 + weights3;
    const double parameters = weights1 + weights2 + weights3 + channels1 + channels2 + classes;
    job.needs({.operations = 2 * products * batch,
               .bytes = 4 * (parameters + 1.0 * batch * (pixels + classes))});
}

} // namespace

gpulab::Problem defineProblem() {
    return {.sizes = {"batch"},
            .cases = {{1}, {2}, {3}, {4}, {5}, {7}, {8}, {33}},
            .countedCase = {16},
            .timedCases = {{2048}},
            .describe = describe};
}
