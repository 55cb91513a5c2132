"""camera-log against OpenColorIO and colour-science, and on input that cannot be log."""

import numpy
import pytest
from conftest import p010_planes
from cudatonemap import ToneMapper, properties, tonemap

# The curve and the gamut in colour-science, and the colour space in OpenColorIO's studio config.
PEERS = {
    "apple-log": ("Apple Log Profile", "ITU-R BT.2020", "Apple Log"),
    "apple-log2": ("Apple Log Profile", None, "Apple Log 2"),
    "slog2": ("S-Log2", "S-Gamut", None),
    "slog3": ("S-Log3", "S-Gamut3", "S-Log3 S-Gamut3"),
    "slog3-cine": ("S-Log3", "S-Gamut3.Cine", "S-Log3 S-Gamut3.Cine"),
    "logc3": ("ARRI LogC3", "ARRI Wide Gamut 3", "ARRI LogC3 (EI800)"),
    "logc4": ("ARRI LogC4", "ARRI Wide Gamut 4", "ARRI LogC4"),
    "vlog": ("V-Log", "V-Gamut", "V-Log V-Gamut"),
    "clog2": ("Canon Log 2", "Cinema Gamut", "CanonLog2 CinemaGamut D55"),
    "clog3": ("Canon Log 3", "Cinema Gamut", "CanonLog3 CinemaGamut D55"),
    "dlog": ("D-Log", "DJI D-Gamut", "D-Log D-Gamut"),
    "nlog": ("N-Log", "N-Gamut", None),
    "flog": ("F-Log", "F-Gamut", None),
    "flog2": ("F-Log2", "F-Gamut", None),
    "log3g10": ("Log3G10", "REDWideGamutRGB", "Log3G10 REDWideGamutRGB"),
}
WHITE_NITS = 203
GREYS = numpy.repeat(0.18 * numpy.exp2(numpy.linspace(-4, 4, 33))[:, None], 3, 1)


def pq_signals(signals, curve, backend):
    codes = numpy.rint(numpy.tile(signals, (2, 1, 1)) * 65535).astype(numpy.uint16)
    mapper = ToneMapper(camera_log=curve, backend=backend, dither=False)
    return mapper.to_frame(codes, format="rgb48le", colorimetry="bt2100-pq").to_ndarray()[0] / 65535


def by_opencolorio(values, source, target):
    ocio = pytest.importorskip("PyOpenColorIO")
    config = ocio.Config.CreateFromFile("ocio://studio-config-latest")
    result = numpy.array(values, numpy.float32, order="C")
    config.getProcessor(source, target).getDefaultCPUProcessor().applyRGB(result)
    return result


def test_every_curve_has_a_peer():
    assert properties()["camera_log"].choices == ("none", *PEERS)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("curve", PEERS)
def test_greys_are_within_two_pq_codes(colour, backend, curve):
    name, _, space = PEERS[curve]
    expected = colour.models.eotf_inverse_ST2084(WHITE_NITS * GREYS**1.2)
    assert numpy.abs(pq_signals(colour.log_encoding(GREYS, name), curve, backend) - expected).max() * 876 <= 2
    if space:
        signals = by_opencolorio(GREYS, "Linear Rec.2020", space)
        assert numpy.abs(pq_signals(signals, curve, backend) - expected).max() * 876 <= 2


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("curve", PEERS)
def test_a_chart_is_within_one_cielab_of_the_recipe(colour, backend, curve):
    name, gamut, _ = PEERS[curve]
    wide = colour.RGB_COLOURSPACES["ITU-R BT.2020"]
    if gamut:
        to_wide = colour.matrix_RGB_to_RGB(colour.RGB_COLOURSPACES[gamut], wide)
    else:
        to_wide = by_opencolorio(numpy.eye(3), "Linear Apple Wide Gamut", "Linear Rec.2020").T
    chart = colour.CCS_COLOURCHECKERS["ColorChecker24 - After November 2014"]
    patches = colour.XYZ_to_RGB(colour.xyY_to_XYZ(list(chart.data.values())), wide, chart.illuminant)
    scene = patches @ numpy.linalg.inv(to_wide).T
    shown = colour.models.eotf_ST2084(pq_signals(colour.log_encoding(scene, name), curve, backend)) / WHITE_NITS
    labs = (colour.XYZ_to_Lab(colour.RGB_to_XYZ(light, wide)) for light in (shown, scene**1.2 @ to_wide.T))
    assert colour.delta_E(*labs, method="CIE 1976").max() <= 1


@pytest.mark.parametrize(("format_name", "words"), [("rggb12le", "Bayer"), ("gray16le", "counts")])
def test_a_sensor_is_refused_by_name(format_name, words):
    with pytest.raises(ValueError, match=f"camera-log .*{words}"):
        tonemap(numpy.zeros((8, 8), numpy.uint16), format=format_name, camera_log="vlog")


def test_exposure_before_a_makers_table_gives_a_warning(tmp_path):
    (tmp_path / "a.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    with pytest.warns(RuntimeWarning, match="exposure.*camera-log"):
        tonemap(
            p010_planes(), format="p010le", colorimetry="bt709", preset="log", lut_file=tmp_path / "a.cube", exposure=1
        )
